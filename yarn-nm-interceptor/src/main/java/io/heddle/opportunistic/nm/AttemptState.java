package io.heddle.opportunistic.nm;

import io.heddle.opportunistic.placement.AskBook;
import io.heddle.opportunistic.wire.Decoder;
import io.heddle.opportunistic.wire.Encoder;
import io.heddle.opportunistic.wire.MalformedException;
import io.heddle.opportunistic.wire.Reply;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * What the interceptor keeps of an attempt across a NodeManager's restart. Immutable.
 *
 * <p>Stored format 1, in {@link Encoder}'s terms: the number 1, whether the attempt is intercepted,
 * the sequence, the list of asks and the list of blacklisted places. Every later release must read
 * it.
 */
final class AttemptState {
  static final String STORE_KEY = "heddle-opportunistic";
  static final AttemptState PASSED_ON =
      new AttemptState(false, 0, AskBook.EMPTY, Collections.emptySet());
  static final AttemptState REGISTERED =
      new AttemptState(true, 0, AskBook.EMPTY, Collections.emptySet());

  /** Past this the processor alone, which knows the whole blacklist, keeps containers away. */
  private static final int MAX_BLACKLIST = 100_000;

  private static final int FORMAT = 1;

  /** False while the ResourceManager serves the attempt's opportunistic asks. */
  final boolean intercepted;

  /** That of the last call whose reply was committed. */
  final long sequence;

  final AskBook book;
  final Set<String> blacklist;

  AttemptState(boolean intercepted, long sequence, AskBook book, Set<String> blacklist) {
    this.intercepted = intercepted;
    this.sequence = sequence;
    this.book = book;
    this.blacklist = blacklist;
  }

  AttemptState withBook(AskBook next) {
    return next == book ? this : new AttemptState(intercepted, sequence, next, blacklist);
  }

  /** Additions come first, as in the ResourceManager. */
  AttemptState withBlacklist(List<String> additions, List<String> removals) {
    if (additions.isEmpty() && removals.isEmpty()) {
      return this;
    }
    Set<String> next = new TreeSet<>(blacklist);
    for (String place : additions) {
      if (place.length() <= Decoder.MAX_TEXT && next.size() < MAX_BLACKLIST) {
        next.add(place);
      }
    }
    removals.forEach(next::remove);
    return new AttemptState(intercepted, sequence, book, next);
  }

  AttemptState after(Reply reply) {
    return new AttemptState(intercepted, reply.sequence, book.less(reply.grants), blacklist)
        .withBlacklist(reply.blacklisted, Collections.emptyList());
  }

  byte[] encode() {
    return new Encoder()
        .number(FORMAT)
        .flag(intercepted)
        .number(sequence)
        .list(book.asks(), Encoder::ask)
        .list(blacklist, Encoder::text)
        .toBytes();
  }

  static AttemptState decode(byte[] bytes) throws MalformedException {
    Decoder in = new Decoder(bytes);
    int format = in.count("the format");
    if (format != FORMAT) {
      throw new MalformedException(
          "it is in format " + format + ", and this release reads " + FORMAT);
    }
    AttemptState state =
        new AttemptState(
            in.flag(),
            in.number(),
            AskBook.EMPTY.with(in.list("the number of asks", AskBook.MAX_ASKS, Decoder::ask)),
            new TreeSet<>(in.list("the length of the blacklist", MAX_BLACKLIST, Decoder::text)));
    in.end();
    return state;
  }
}
