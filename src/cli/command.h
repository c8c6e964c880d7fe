// What the subcommands share: their description, and the reading of options.
#pragma once
#include <limits.h>

#include "device/model.h"

enum { STATUS_USAGE = 2 };

typedef struct Command {
  const char *name, *summary, *help;
  int (*run)(int argc, char **argv); // argv[0] is the command's name. Returns the exit status.
} Command;

extern const Command run_command, check_command, cc_command, exec_command, info_command, dump_command, cache_command;
extern const Command debug_command, lab_command, repl_command, jupyter_command, profile_command, sim_command;

// An option sets a HEDDLE_* `variable`, or stores its `value`. Or it takes no value, and then it sets its `flag`, or
// sets its variable to a `constant`. One that `repeats` joins its values with semicolons.
typedef struct Option {
  const char *name, *variable, *constant;
  const char **value;
  bool *flag, repeats;
  char letter; // Its short form, if it takes no value.
} Option;

typedef enum OptionOrder { OPTIONS_ANYWHERE, OPTIONS_FIRST } OptionOrder;

// Reads `options`, which end with a nameless one, and then the settings. Returns the operands, ending with NULL.
// It exits after `--help`, and on a bad option or setting.
char **command_parse(const Command *command, const Option *options, OptionOrder order, int argc, char **argv,
                     Settings *settings);

// The same, for a command that passes on whatever is not among its `options`. Returns those words, in their order.
char **command_parse_own(const Command *command, const Option *options, int argc, char **argv, Settings *settings);

// How many words the option that `word` begins has, or 0 if it is neither one of these nor `--help`.
int command_option_words(const Option *options, const char *word);

// Exits with a suggestion if `word` is nearly one of the options.
void command_refuse_misspelling(const Command *command, const Option *options, const char *word);

// Exits if there is no memory, which a null `value` also stands for: a run must not go on without a setting.
void command_set_variable(const char *name, const char *value);

// If the variable names a file, gives it the whole path, for processes that read it from another folder.
void command_anchor_variable(const char *name);

// Returns `status`, or says that standard output could not be written and returns a failure.
int command_finish(int status);

// Says what was wrong and where to find help, and exits.
_Noreturn void command_misused(const Command *command, const char *format, ...) PRINTF_LIKE(2);

// Finds Heddle's libraries, from wherever the executable is now.
bool find_library_folder(char folder[PATH_MAX], Error *error);

// The device that the settings choose. It exits if they name none, or a bad file.
DeviceModel command_model(const Command *command, const Settings *settings, const char *folder);
