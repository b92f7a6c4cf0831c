#include <histedit.h>
#include <wchar.h>

// Swift cannot call variadic C functions, nor safely name the standard streams.

static inline EditLine *stet_el_init(const char *program, int screen, void *owner) {
  FILE *output = fdopen(screen, "w");
  EditLine *editor = output ? el_init(program, stdin, output, stderr) : NULL;
  if (editor) el_set(editor, EL_CLIENTDATA, owner);
  return editor;
}

static inline void *stet_el_owner(EditLine *editor) {
  void *owner = NULL;
  el_get(editor, EL_CLIENTDATA, &owner);
  return owner;
}

static inline int stet_el_is_editing(EditLine *editor) {
  int isEditing = 0;
  el_get(editor, EL_EDITMODE, &isEditing);
  return isEditing;
}

static inline void stet_el_use_emacs_keys(EditLine *editor) { el_set(editor, EL_EDITOR, "emacs"); }

static inline void stet_el_set_prompt(EditLine *editor, char *(*prompt)(EditLine *), char mark) {
  el_set(editor, EL_PROMPT_ESC, prompt, mark);
}

// Apple's header has no name for the reader's type.
static inline void stet_el_set_reader(EditLine *editor, int (*reader)(EditLine *, wchar_t *)) {
  el_set(editor, EL_GETCFN, reader);
}

static inline void stet_el_set_history(EditLine *editor, History *lines) {
  el_set(editor, EL_HIST, history, lines);
}

static inline void stet_el_add_function(EditLine *editor, const char *name,
                                        unsigned char (*function)(EditLine *, int)) {
  el_set(editor, EL_ADDFN, name, name, function);
}

static inline void stet_el_bind(EditLine *editor, const char *keys, const char *function) {
  el_set(editor, EL_BIND, keys, function, NULL);
}

static inline void stet_el_set_raw(EditLine *editor, int isRaw) {
  el_set(editor, EL_PREP_TERM, isRaw);
}

static inline void stet_el_draw_afresh(EditLine *editor) { el_set(editor, EL_REFRESH); }

static inline History *stet_history_init(int capacity) {
  HistEvent event;
  History *lines = history_init();
  if (!lines) return NULL;
  history(lines, &event, H_SETSIZE, capacity);
  history(lines, &event, H_SETUNIQUE, 1);
  return lines;
}

// Returns 0 if the line repeats the one before it.
static inline void stet_history_clear(History *lines) {
  HistEvent event;
  history(lines, &event, H_CLEAR);
}

static inline int stet_history_enter(History *lines, const char *line) {
  HistEvent event;
  return history(lines, &event, H_ENTER, line);
}
