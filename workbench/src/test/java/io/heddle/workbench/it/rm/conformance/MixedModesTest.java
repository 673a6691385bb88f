package io.heddle.workbench.it.rm.conformance;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Every feature, with only one of multi-node placement and asynchronous scheduling on. */
@Tag("long")
@ParameterizedClass
@EnumSource(
    names = {"MULTI_NODE", "ASYNC"},
    value = Mode.class)
class MixedModesTest extends CapacityFeatures {}
