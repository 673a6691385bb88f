package io.heddle.tools.check;

/**
 * One thing that is wrong with a configuration, or may be.
 *
 * @param place the file, with the line if the key is set
 * @param problem what is wrong
 * @param consequence what the cluster would do
 */
record Finding(
    Severity severity, String place, String key, String problem, String consequence, String fix) {

  /** Only errors fail the check. */
  enum Severity {
    ERROR,
    WARNING
  }
}
