file(GLOB sources CONFIGURE_DEPENDS *.c)
sluice_test_suite(cooked ${sources})
sluice_embed_samples(test_cooked version-1.shape version-1-changes.shape)
