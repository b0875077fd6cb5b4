<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-espalier-workspace">
    <comment>Espalier workspace</comment>
    <sub-class-of type="application/json"/>
    <icon name="espalier"/>
    <glob pattern="*.espalier"/>
  </mime-type>
  <mime-type type="application/x-espalier-lesson">
    <comment>Espalier lesson</comment>
    <sub-class-of type="text/plain"/>
    <icon name="espalier"/>
    <glob pattern="*.lesson"/>
  </mime-type>
</mime-info>
