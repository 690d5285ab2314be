package org.tandemnd;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;

/** The user's folder {@code tandem-UID}, which no other user can write, rename or replace. */
final class PrivateFolder {
  private static final int ROOT = 0;
  private static final int OTHERS_HAVE_ACCESS = 0077;
  private static final int OTHERS_WRITE = 0022;
  /** In a folder with this bit, such as /tmp, only an entry's owner may rename or delete it. */
  private static final int STICKY = 01000;

  private PrivateFolder() {}

  /** Makes it if it is missing. Throws if it would not be private. */
  static Path inside(Path parent) throws IOException {
    int user = effectiveUser();
    Path realParent = parent.toRealPath();
    for (Path above = realParent; above != null; above = above.getParent()) {
      Map<String, Object> status = statusOf(above);
      int owner = (Integer) status.get("uid");
      int mode = (Integer) status.get("mode");
      if ((owner != user && owner != ROOT) || ((mode & OTHERS_WRITE) != 0 && (mode & STICKY) == 0)) {
        throw new IOException("another user can write " + above);
      }
    }
    Path folder = realParent.resolve("tandem-" + Integer.toUnsignedString(user));
    try {
      Files.createDirectory(folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } catch (FileAlreadyExistsException e) {
      // Whoever made it, it is checked below.
    }
    Map<String, Object> status = statusOf(folder);
    if (!(Boolean) status.get("isDirectory") || (Integer) status.get("uid") != user
        || ((Integer) status.get("mode") & OTHERS_HAVE_ACCESS) != 0) {
      throw new IOException(folder + " is not a folder of this user's with mode 700");
    }
    return folder;
  }

  private static Map<String, Object> statusOf(Path path) throws IOException {
    return Files.readAttributes(path, "unix:uid,mode,isDirectory", LinkOption.NOFOLLOW_LINKS);
  }

  /** In a container the user often has no name. */
  private static int effectiveUser() throws IOException {
    for (String line : Files.readAllLines(Path.of("/proc/self/status"), StandardCharsets.ISO_8859_1)) {
      if (line.startsWith("Uid:")) {
        return Integer.parseUnsignedInt(line.split("\t")[2]);
      }
    }
    throw new IOException("/proc/self/status names no user");
  }
}
