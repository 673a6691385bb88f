package io.heddle.workbench.check;

/** A file that cannot be read to its end, which leaves nothing to check. */
final class BrokenFileException extends Exception {
  private static final long serialVersionUID = 1;

  BrokenFileException(String place, String cause) {
    super(place + ": " + cause);
  }
}
