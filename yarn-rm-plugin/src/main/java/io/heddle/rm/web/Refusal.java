package io.heddle.rm.web;

/** Ends a call with an HTTP status, and a message that is fit to show to the caller. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  final int status;

  Refusal(int status, String message) {
    super(message);
    this.status = status;
  }
}
