#include <dlfcn.h>
#include <histedit.h>
#include <wchar.h>

// libedit is loaded at first use, since a piped run never needs it or the libraries that it brings along.

static inline void *stet_libedit(void) {
#ifdef __APPLE__
  return dlopen("libedit.3.dylib", RTLD_LAZY);
#else
  // Debian numbers it 2, and most others 0.
  void *library = dlopen("libedit.so.2", RTLD_LAZY);
  return library ? library : dlopen("libedit.so.0", RTLD_LAZY);
#endif
}

#define LIBEDIT(name) ((__typeof__(&name))dlsym(stet_libedit(), #name))

static inline void stet_el_end(EditLine *editor) { LIBEDIT(el_end)(editor); }
static inline void stet_el_resize(EditLine *editor) { LIBEDIT(el_resize)(editor); }
static inline int stet_el_source(EditLine *editor, const char *path) { return LIBEDIT(el_source)(editor, path); }
static inline const wchar_t *stet_el_wgets(EditLine *editor, int *count) { return LIBEDIT(el_wgets)(editor, count); }
static inline const LineInfoW *stet_el_wline(EditLine *editor) { return LIBEDIT(el_wline)(editor); }
static inline void stet_el_deletestr(EditLine *editor, int count) { LIBEDIT(el_deletestr)(editor, count); }
static inline int stet_el_insertstr(EditLine *editor, const char *text) { return LIBEDIT(el_insertstr)(editor, text); }
static inline void stet_history_end(History *lines) { LIBEDIT(history_end)(lines); }

// Swift cannot call variadic C functions, nor safely name the standard streams.

static inline EditLine *stet_el_init(const char *program, int screen, void *owner) {
  FILE *output = fdopen(screen, "w");
  EditLine *editor = output ? LIBEDIT(el_init)(program, stdin, output, stderr) : NULL;
  if (editor) LIBEDIT(el_set)(editor, EL_CLIENTDATA, owner);
  return editor;
}

static inline void *stet_el_owner(EditLine *editor) {
  void *owner = NULL;
  LIBEDIT(el_get)(editor, EL_CLIENTDATA, &owner);
  return owner;
}

static inline int stet_el_is_editing(EditLine *editor) {
  int isEditing = 0;
  LIBEDIT(el_get)(editor, EL_EDITMODE, &isEditing);
  return isEditing;
}

static inline void stet_el_use_emacs_keys(EditLine *editor) { LIBEDIT(el_set)(editor, EL_EDITOR, "emacs"); }

static inline void stet_el_set_prompt(EditLine *editor, char *(*prompt)(EditLine *), char mark) {
  LIBEDIT(el_set)(editor, EL_PROMPT_ESC, prompt, mark);
}

// Apple's header has no name for the reader's type.
static inline void stet_el_set_reader(EditLine *editor, int (*reader)(EditLine *, wchar_t *)) {
  LIBEDIT(el_set)(editor, EL_GETCFN, reader);
}

static inline void stet_el_set_history(EditLine *editor, History *lines) {
  LIBEDIT(el_set)(editor, EL_HIST, LIBEDIT(history), lines);
}

static inline void stet_el_add_function(EditLine *editor, const char *name,
                                        unsigned char (*function)(EditLine *, int)) {
  LIBEDIT(el_set)(editor, EL_ADDFN, name, name, function);
}

static inline void stet_el_bind(EditLine *editor, const char *keys, const char *function) {
  LIBEDIT(el_set)(editor, EL_BIND, keys, function, NULL);
}

static inline void stet_el_set_raw(EditLine *editor, int isRaw) {
  LIBEDIT(el_set)(editor, EL_PREP_TERM, isRaw);
}

static inline void stet_el_draw_afresh(EditLine *editor) { LIBEDIT(el_set)(editor, EL_REFRESH); }

static inline History *stet_history_init(int capacity) {
  HistEvent event;
  History *lines = LIBEDIT(history_init)();
  if (!lines) return NULL;
  LIBEDIT(history)(lines, &event, H_SETSIZE, capacity);
  LIBEDIT(history)(lines, &event, H_SETUNIQUE, 1);
  return lines;
}

static inline void stet_history_clear(History *lines) {
  HistEvent event;
  LIBEDIT(history)(lines, &event, H_CLEAR);
}

// Returns 0 if the line repeats the one before it.
static inline int stet_history_enter(History *lines, const char *line) {
  HistEvent event;
  return LIBEDIT(history)(lines, &event, H_ENTER, line);
}
