# This test reaches the product through the shared library, as another program would.
target_link_libraries(test_library_interface PRIVATE libgroundwork)
