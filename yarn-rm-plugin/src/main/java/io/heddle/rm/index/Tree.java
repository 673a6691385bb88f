package io.heddle.rm.index;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** An AVL tree of entries by rank, which keeps each subtree's summary true. */
final class Tree<N> {
  private @Nullable Entry<N> root;
  private int reluctantEntries;
  private long version;

  /** Goes up with every change. */
  long version() {
    return version;
  }

  /** False if preferred room and room are the same everywhere, as they are by default. */
  boolean hasReluctantEntries() {
    return reluctantEntries > 0;
  }

  @Nullable Entry<N> root() {
    return root;
  }

  void insert(Entry<N> entry) {
    entry.left = null;
    entry.right = null;
    entry.summarise();
    root = insert(root, entry);
    version++;
    reluctantEntries += entry.reluctant ? 1 : 0;
  }

  private Entry<N> insert(@Nullable Entry<N> top, Entry<N> entry) {
    if (top == null) {
      return entry;
    }
    if (entry.compareRank(top) < 0) {
      top.left = insert(top.left, entry);
    } else {
      top.right = insert(top.right, entry);
    }
    return balance(top);
  }

  /** Removes an entry that is in the tree, under the rank that it was inserted with. */
  void remove(Entry<N> entry) {
    root = remove(requireNonNull(root), entry);
    version++;
    reluctantEntries -= entry.reluctant ? 1 : 0;
  }

  @SuppressWarnings("ReferenceEquality")
  private @Nullable Entry<N> remove(Entry<N> top, Entry<N> entry) {
    if (top == entry) {
      return join(top.left, top.right);
    }
    if (entry.compareRank(top) < 0) {
      top.left = remove(requireNonNull(top.left), entry);
    } else {
      top.right = remove(requireNonNull(top.right), entry);
    }
    return balance(top);
  }

  /** Joins the two children of a removed entry under its successor. */
  private @Nullable Entry<N> join(@Nullable Entry<N> left, @Nullable Entry<N> right) {
    if (left == null || right == null) {
      return left == null ? right : left;
    }
    Entry<N> successor = right;
    while (successor.left != null) {
      successor = successor.left;
    }
    successor.right = removeFirst(right);
    successor.left = left;
    return balance(successor);
  }

  private @Nullable Entry<N> removeFirst(Entry<N> top) {
    if (top.left == null) {
      return top.right;
    }
    top.left = removeFirst(top.left);
    return balance(top);
  }

  private Entry<N> balance(Entry<N> top) {
    int lean = height(top.left) - height(top.right);
    if (lean > 1) {
      Entry<N> left = requireNonNull(top.left);
      if (height(left.left) < height(left.right)) {
        top.left = rotateLeft(left);
      }
      return rotateRight(top);
    }
    if (lean < -1) {
      Entry<N> right = requireNonNull(top.right);
      if (height(right.right) < height(right.left)) {
        top.right = rotateRight(right);
      }
      return rotateLeft(top);
    }
    top.summarise();
    return top;
  }

  private Entry<N> rotateLeft(Entry<N> top) {
    Entry<N> raised = requireNonNull(top.right);
    top.right = raised.left;
    raised.left = top;
    top.summarise();
    raised.summarise();
    return raised;
  }

  private Entry<N> rotateRight(Entry<N> top) {
    Entry<N> raised = requireNonNull(top.left);
    top.left = raised.right;
    raised.right = top;
    top.summarise();
    raised.summarise();
    return raised;
  }

  private int height(@Nullable Entry<N> top) {
    return top == null ? 0 : top.height;
  }
}
