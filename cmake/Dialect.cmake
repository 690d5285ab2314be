# libtandem_nd4j.so has libnd4j's ops. It is a plug-in, which libtandem.so loads when one of them is first named.
file(GLOB sources CONFIGURE_DEPENDS ops/nd4j/*.cpp)
add_library(tandem_nd4j MODULE ${sources})
# Its time is spent in the ops that it calls.
target_compile_options(tandem_nd4j PRIVATE $<$<CONFIG:Release>:-Os>)
target_link_libraries(tandem_nd4j PRIVATE tandem tandem_options)
tandem_precompile_headers(tandem_nd4j tandem.h)
