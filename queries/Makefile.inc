queriesdir = $(pkgdatadir)/queries
dist_queries_DATA = \
	queries/drop-short.capi \
	queries/hot-spots.capi \
	queries/lide.capi \
	queries/load-imbalance.capi

# A copy beside the program, for running it from any build folder.
noinst_DATA = .queries/copied
CLEANFILES += .queries/copied .queries/*.capi
.queries/copied: $(dist_queries_DATA)
	$(AM_V_at)$(MKDIR_P) .queries && cp -f $(srcdir)/queries/*.capi .queries && touch $@
