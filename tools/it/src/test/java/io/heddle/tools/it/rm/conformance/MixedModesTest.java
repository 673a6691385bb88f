package io.heddle.tools.it.rm.conformance;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.FieldSource;

/** Every feature, with only one of multi-node placement and asynchronous scheduling on. */
@Tag("long")
@ParameterizedClass
@FieldSource("io.heddle.tools.it.rm.conformance.ScenarioSettings#ONE_ON")
class MixedModesTest extends CapacityFeatures {}
