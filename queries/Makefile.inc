queriesdir = $(pkgdatadir)/queries
dist_queries_DATA = \
	queries/drop-short.capi \
	queries/hot-spots.capi \
	queries/lide.capi \
	queries/load-imbalance.capi
