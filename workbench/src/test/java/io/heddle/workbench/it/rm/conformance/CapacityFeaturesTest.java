package io.heddle.workbench.it.rm.conformance;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Every feature, with multi-node placement and asynchronous scheduling both off and both on. */
@Tag("every-version")
@ParameterizedClass
@EnumSource(
    names = {"PLAIN", "MULTI_NODE_ASYNC"},
    value = Mode.class)
class CapacityFeaturesTest extends CapacityFeatures {}
