if(SLUICE_DOUBLE_POSITIONS)
    file(GLOB sources CONFIGURE_DEPENDS *.c)
    sluice_test_suite(far ${sources})
endif()
