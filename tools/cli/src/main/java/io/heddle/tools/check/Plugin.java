package io.heddle.tools.check;

/** Whether one part of a Heddle jar is switched on, and with what. */
record Plugin(String jar, String part, boolean on, String detail) {}
