package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;

/** What build tools and IDEs read. */
final class ArtifactTest {
  private static String textIn(String jar, String name) throws IOException {
    try (FileSystem files = FileSystems.newFileSystem(Checks.BUILD.resolve(jar))) {
      return Files.readString(files.getPath(name), StandardCharsets.ISO_8859_1);
    }
  }

  @Test
  void aModuleCompilesCleanlyAndRunsOnTheJarAlone(@TempDir Path folder) throws Exception {
    Path module = Files.writeString(folder.resolve("module-info.java"), "module app { requires org.tandemnd; }");
    Path main = Files.writeString(folder.resolve("Main.java"),
        "package app; class Main { public static void main(String[] none) { System.out.print("
            + "org.tandemnd.Op.named(\"neg\").inputs(org.tandemnd.NDArray.scalar(2)).execute()[0]); } }");
    int status = ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, "-Werror",
        "-Xlint:all,-requires-automatic", "-cp", "" + folder, "-p", "" + ChildJvm.JAR, "-d", folder + "/app",
        "" + module, "" + main);
    assertEquals(0, status);
    String java = System.getProperty("java.home") + "/bin/java";
    ProcessBuilder program = new ProcessBuilder(java, "-p", ChildJvm.JAR + ":" + folder + "/app", "-m", "app/app.Main");
    assertTrue(ChildJvm.finish(program.redirectErrorStream(true).start(), 0).endsWith("-2"));
  }

  @Test
  void thePomHasTheJarsVersionAndNeedsNothing() throws Exception {
    File file = Checks.BUILD.resolve("tandem.pom").toFile();
    Document pom = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(file);
    String wanted = "concat(/project/artifactId, ' ', /project/version, ' ', count(//dependency[not(optional)]))";
    assertEquals("tandem " + org.tandemnd.Tandem.class.getPackage().getImplementationVersion() + " 0",
        XPathFactory.newInstance().newXPath().evaluate(wanted, pom));
  }

  @Test
  void theSourcesAndJavadocHaveTheGeneratedMethods() throws IOException {
    assertTrue(textIn("tandem-sources.jar", "org/tandemnd/Ops.java").contains("NDArray digamma("));
    assertTrue(textIn("tandem-javadoc.jar", "org/tandemnd/Ops.html").contains("digamma(org.tandemnd.NDArray)"));
  }

  @Test
  void theClassesAreAnnotatedAndTheAnnotationsAreNotShipped() throws IOException {
    assertTrue(
        textIn("tandem.jar", "org/tandemnd/package-info.class").contains("Lorg/jspecify/annotations/NullMarked;"));
    assertTrue(textIn("tandem.jar", "org/tandemnd/Op.class").contains("Lorg/jspecify/annotations/Nullable;"));
    try (FileSystem jar = FileSystems.newFileSystem(ChildJvm.JAR)) {
      assertFalse(Files.exists(jar.getPath("org/jspecify")));
    }
  }
}
