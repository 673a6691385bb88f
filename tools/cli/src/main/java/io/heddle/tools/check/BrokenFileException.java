package io.heddle.tools.check;

/** A file that cannot be read to its end, or edited, which leaves a command nothing to do. */
final class BrokenFileException extends Exception {
  private static final long serialVersionUID = 1;

  BrokenFileException(String place, String cause) {
    super(place + ": " + cause);
  }
}
