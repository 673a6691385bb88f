<?xml version="1.0" encoding="UTF-8"?>
<!-- The folder from which the deb and the rpm are made. They use the installed Hadoop. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>packages</id>
  <formats>
    <format>dir</format>
  </formats>
  <componentDescriptors>
    <componentDescriptor>files.xml</componentDescriptor>
  </componentDescriptors>
  <includeBaseDirectory>false</includeBaseDirectory>
</assembly>
