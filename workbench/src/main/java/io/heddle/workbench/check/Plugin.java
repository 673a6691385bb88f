package io.heddle.workbench.check;

/** Whether one part of a Heddle jar is switched on, and with what. */
record Plugin(String jar, String part, boolean on, String detail) {}
