/*
 * Preloaded into a slurmctld that has no accounting database. In some releases its main scheduler then finds every
 * account invalid, and leaves all jobs to backfill. A site has a database, and a case stands for a site.
 */
int assoc_mgr_validate_assoc_id(void *connection, unsigned id, int enforcement) { return 0; }
