#include <locale.h>
#include <regex.h>
#include <sqlite3.h>

#ifdef __APPLE__
#include <xlocale.h>
#define STET_UTF8_LOCALE "UTF-8"
#else
#define STET_UTF8_LOCALE "C.UTF-8"
#endif

// Not every build of SQLite has these, and Apple's header declares only some. As weak symbols they
// are null where they are missing, so that stet can say so and does not die in the loader.

#define STET_WEAK __attribute__((weak))
typedef void (*stet_preupdate_callback)(void *, sqlite3 *, int, const char *, const char *,
                                        sqlite3_int64, sqlite3_int64);
STET_WEAK void *sqlite3_preupdate_hook(sqlite3 *, stet_preupdate_callback, void *);
STET_WEAK int sqlite3_preupdate_old(sqlite3 *, int, sqlite3_value **);
STET_WEAK int sqlite3_preupdate_new(sqlite3 *, int, sqlite3_value **);
STET_WEAK int sqlite3_preupdate_depth(sqlite3 *);
STET_WEAK const char *sqlite3_column_table_name(sqlite3_stmt *, int);
STET_WEAK const char *sqlite3_column_origin_name(sqlite3_stmt *, int);
STET_WEAK int sqlite3_txn_state(sqlite3 *, const char *);
STET_WEAK int sqlite3_vtab_in(sqlite3_index_info *, int, int);
STET_WEAK int sqlite3_vtab_in_first(sqlite3_value *, sqlite3_value **);
STET_WEAK int sqlite3_vtab_in_next(sqlite3_value *, sqlite3_value **);
STET_WEAK int sqlite3_vtab_rhs_value(sqlite3_index_info *, int, sqlite3_value **);

static inline int stet_has_preupdate_hook(void) { return sqlite3_preupdate_hook != 0; }

static inline int stet_has_column_metadata(void) { return sqlite3_column_table_name != 0; }

// Swift cannot call variadic C functions or use macros that cast.

static inline int stet_db_config(sqlite3 *db, int option, int value) {
  return sqlite3_db_config(db, option, value, (int *)0);
}

static inline int stet_disable_memory_statistics(void) {
  return sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static inline sqlite3_destructor_type stet_transient(void) { return SQLITE_TRANSIENT; }

static inline char *stet_copy_message(const char *text) { return sqlite3_mprintf("%s", text); }

// REGEXP reads UTF-8 whatever the process's locale is. Swift cannot name these macros on every platform.
static inline locale_t stet_use_utf8(void) {
  static _Thread_local locale_t utf8;
  if (!utf8) utf8 = newlocale(LC_CTYPE_MASK, STET_UTF8_LOCALE, (locale_t)0);
  return uselocale(utf8);
}

static inline int stet_regex_compile(regex_t *compiled, const char *pattern) {
  locale_t usual = stet_use_utf8();
  int code = regcomp(compiled, pattern, REG_EXTENDED | REG_NOSUB);
  uselocale(usual);
  return code;
}

// The text may hold NUL bytes.
static inline int stet_regex_match(const regex_t *compiled, const char *text, long count) {
  regmatch_t whole = {.rm_so = 0, .rm_eo = (regoff_t)count};
  locale_t usual = stet_use_utf8();
  int code = regexec(compiled, text, 0, &whole, REG_STARTEND);
  uselocale(usual);
  return code;
}

static inline int stet_regex_no_match(void) { return REG_NOMATCH; }
