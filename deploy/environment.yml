# What a build needs from conda-forge, which lacks only libcsv (docs/install.md).
name: groundwork
channels: [conda-forge]
dependencies:
  - c-compiler
  - cmake
  - glib
  - hdf5
  - jansson
  - libcurl
  - libdeflate
  - libexif
  - libjpeg-turbo
  - libpng
  - libsodium
  - libzip
  - msgpack-c
  - ninja
  - openblas
  - openmpi
  - pango
  - pkg-config
  - swi-prolog
  - yajl
  - yaml
  - zeromq
  - zlib
