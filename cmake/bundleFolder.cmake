# A script that copies what Tandem's libraries in FOLDER need to their side, as the build in BUILD does for packages.
cmake_minimum_required(VERSION 3.25)
include(${BUILD}/Bundle.cmake)
tandem_bundle(${FOLDER} . strip)
