package io.heddle.tools.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Changes of keys, made to copies of a folder's files in memory. */
final class FolderEdit {
  private static final int CONTEXT_LINES = 3;

  private final Path folder;
  private final Map<String, byte[]> originals = new TreeMap<>();
  private final Map<String, XmlEditor> editors = new TreeMap<>();

  /** Changes each key wherever it is written, and adds a new one to the file that it belongs in. */
  FolderEdit(Path folder, Keys keys, Map<String, Optional<String>> changes)
      throws BrokenFileException, IOException {
    this.folder = folder;
    for (Map.Entry<String, Optional<String>> change : changes.entrySet()) {
      String key = change.getKey();
      Optional<String> value = change.getValue();
      List<String> files =
          keys.written().stream()
              .filter(property -> property.key().equals(key))
              .map(Property::file)
              .distinct()
              .toList();
      for (String file : files) {
        XmlEditor editor = editor(file, key);
        value.ifPresentOrElse(text -> editor.set(key, text), () -> editor.remove(key));
      }
      if (files.isEmpty() && value.isPresent()) {
        editor(ConfFolder.homeOf(key), key).add(key, value.get());
      }
    }
  }

  /** Returns the new content of each changed file, by its name in the folder. */
  Map<String, byte[]> contents() {
    Map<String, byte[]> contents = new TreeMap<>();
    editors.forEach((name, editor) -> contents.put(name, editor.content()));
    return contents;
  }

  /** Returns a unified diff for {@code patch -p1}, in which each file keeps its own encoding. */
  byte[] diff() {
    StringBuilder diff = new StringBuilder();
    Map<String, byte[]> contents = contents();
    originals.forEach(
        (file, original) -> {
          // The tab tells patch where a name with spaces ends.
          String name =
              new String(file.getBytes(UTF_8), ISO_8859_1) + (file.contains(" ") ? "\t" : "");
          List<String> before = lines(original);
          List<String> after = lines(contents.getOrDefault(file, original));
          UnifiedDiffUtils.generateUnifiedDiff(
                  "a/" + name, "b/" + name, before, DiffUtils.diff(before, after), CONTEXT_LINES)
              .forEach(line -> diff.append(line).append('\n'));
        });
    return diff.toString().getBytes(ISO_8859_1);
  }

  private XmlEditor editor(String file, String key) throws BrokenFileException, IOException {
    XmlEditor editor = editors.get(file);
    if (editor == null) {
      if (Path.of(file).isAbsolute()) {
        throw new BrokenFileException(
            file, "sets " + key + ", and is outside the folder; change that key by hand");
      }
      byte[] original = Files.readAllBytes(folder.resolve(file));
      editor = new XmlEditor(file, original);
      originals.put(file, original);
      editors.put(file, editor);
    }
    return editor;
  }

  /** A carriage return stays part of its line, as it does for {@code diff}. */
  private static List<String> lines(byte[] content) {
    String[] lines = new String(content, ISO_8859_1).split("\n", -1);
    int last = lines.length - 1;
    if (lines[last].isEmpty()) {
      return Arrays.asList(lines).subList(0, last);
    }
    lines[last] += "\n\\ No newline at end of file";
    return Arrays.asList(lines);
  }
}
