<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.tandemnd</groupId>
  <artifactId>@artifact@</artifactId>
  <version>@PROJECT_VERSION@</version>
  <packaging>jar</packaging>
  <name>@given_NAME@</name>
  <description>@given_DESCRIPTION@</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
      <distribution>repo</distribution>
      <comments>The jar's META-INF/NOTICE lists the licences of the native libraries that Tandem carries.</comments>
    </license>
  </licenses>
  <developers>
    <developer>
      <name>The Tandem authors</name>
    </developer>
  </developers>
  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.0</version>
      <optional>true</optional>
    </dependency>
@dependencies@  </dependencies>
</project>
