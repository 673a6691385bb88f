package io.heddle.tools.autoscale;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.heddle.tools.cluster.ClusterException;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where the {@link State} is kept. It is replaced in one step, so a crash leaves a whole one. */
final class StateFile {
  private final Path file;
  private String saved = "";

  StateFile(Path file) {
    this.file = file.toAbsolutePath();
  }

  /** The file in a folder that knows this address, which may be that of the other of a pair. */
  static StateFile in(Path folder, URI address) throws IOException {
    if (Files.isDirectory(folder)) {
      try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "autoscale-*.json")) {
        for (Path file : files) {
          if (new StateFile(file).read().addresses.contains(address.toString())) {
            return new StateFile(file);
          }
        }
      }
    }
    String name = (address.getRawAuthority() + address.getRawPath()).replaceAll("[^\\w.]+", "-");
    return new StateFile(folder.resolve("autoscale-" + name + "state.json"));
  }

  /** Keeps a second loop from the file, until the result is closed or the process ends. */
  Closeable lock() throws IOException {
    FileChannel channel;
    try {
      Files.createDirectories(file.resolveSibling(".").normalize());
      channel = FileChannel.open(beside(".lock"), CREATE, WRITE);
    } catch (IOException e) {
      throw unwritable(e);
    }
    if (!isFree(channel)) {
      channel.close();
      throw new ClusterException("another heddle autoscale is running with " + file);
    }
    return channel;
  }

  private static boolean isFree(FileChannel channel) throws IOException {
    try {
      return channel.tryLock() != null;
    } catch (OverlappingFileLockException e) {
      return false;
    }
  }

  State read() throws IOException {
    if (!Files.exists(file) || (Files.isRegularFile(file) && Files.size(file) == 0)) {
      return new State();
    }
    try {
      JsonNode json = new ObjectMapper().readTree(file.toFile());
      if (json.path("format").asInt() == State.FORMAT) {
        return State.of(json);
      }
    } catch (JsonProcessingException e) {
      throw notAState();
    }
    throw notAState();
  }

  void save(State state) {
    String text = state.toJson().toPrettyString() + "\n";
    if (!text.equals(saved)) {
      try {
        Files.write(beside(".new"), text.getBytes(UTF_8), CREATE, TRUNCATE_EXISTING, WRITE, SYNC);
        Files.move(beside(".new"), file, ATOMIC_MOVE);
      } catch (IOException e) {
        throw unwritable(e);
      }
      saved = text;
    }
  }

  private Path beside(String suffix) {
    return file.resolveSibling(file.getFileName() + suffix);
  }

  private ClusterException notAState() {
    return new ClusterException(
        file
            + " is no state file of this version of heddle autoscale; name another with --state,"
            + " or delete it once no host is booting");
  }

  private ClusterException unwritable(IOException failure) {
    return new ClusterException(
        "cannot write " + file + " (" + failure + "); see --state", failure);
  }

  @Override
  public String toString() {
    return file.toString();
  }
}
