<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.tandemnd</groupId>
  <artifactId>tandem</artifactId>
  <version>@PROJECT_VERSION@</version>
  <name>Tandem</name>
  <description>@PROJECT_DESCRIPTION@</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
    </license>
  </licenses>
</project>
