file(GLOB sources CONFIGURE_DEPENDS *.c)
sluice_test_suite(samples ${sources})
sluice_embed_samples(test_samples version-1.world version-1-doubles.world version-2.capture)
