#define SQLITE_ENABLE_PREUPDATE_HOOK
#include <sqlite3.h>

// Swift cannot call variadic C functions or use macros that cast.

static inline int stet_db_config(sqlite3 *db, int option, int value) {
  return sqlite3_db_config(db, option, value, (int *)0);
}

static inline int stet_disable_memory_statistics(void) {
  return sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static inline sqlite3_destructor_type stet_transient(void) { return SQLITE_TRANSIENT; }

static inline char *stet_copy_message(const char *text) { return sqlite3_mprintf("%s", text); }
