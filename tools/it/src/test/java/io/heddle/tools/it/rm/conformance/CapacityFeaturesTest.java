package io.heddle.tools.it.rm.conformance;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.FieldSource;

/** Every feature, with multi-node placement and asynchronous scheduling both off and both on. */
@Tag("every-version")
@ParameterizedClass
@FieldSource("io.heddle.tools.it.rm.conformance.ScenarioSettings#BOTH_OFF_AND_BOTH_ON")
class CapacityFeaturesTest extends CapacityFeatures {}
