// `heddle jupyter` registers the kernel with Jupyter, and starts it.
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/log.h"
#include "cli/companion.h"
#include "cli/kernelspec.h"
#include "cli/processor.h"
#include "cli/target.h"

typedef struct Registration {
  Arena arena;
  const char *prefix, *name, *title;
  bool uses_environment;
  char **flags; // The kernel's, ending with NULL.
  int status;
} Registration;

static int count_words(char *const *words) {
  int count = 0;
  while (words[count] && strcmp(words[count], "--") != 0) count++;
  return count;
}

// The flags follow two words that are overwritten, and end at "--". With no connection file they are only checked.
static int become_kernel(char *connection_file, char **flags) {
  static const Option options[] = {{"engine", .variable = "HEDDLE_ENGINE"}, TARGET_OPTIONS, {0}};
  Settings settings;
  Error error;
  int count = count_words(flags);
  flags[count] = NULL;
  flags = command_parse_own(&jupyter_command, options, count + 1, flags - 1, &settings);
  if (!processor_check(settings.cpu, &error)) return target_refuse(&error);
  flags[-1] = connection_file;
  return companion_become("heddle-jupyter", flags - 2);
}

// A mistake shows now, rather than as a kernel that dies. Returns an exit status.
static int check_flags(char **flags) {
  pid_t child = fork();
  if (!child) _exit(become_kernel("", flags));
  int status;
  if (child < 0 || waitpid(child, &status, 0) < 0) fail(ERROR_SYSTEM, "cannot try the kernel: %s", strerror(errno));
  return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

// The kernel will run in each notebook's folder, so what a flag names in this one needs its whole path.
static void anchor_paths(Arena *arena, char **flags) {
  static const char *const names[] = {"-I", "-L", "-isystem", "-include", "--device"};
  for (; *flags; flags++)
    for (size_t i = 0; i < COUNT_OF(names); i++) {
      size_t length = strlen(names[i]);
      if (strncmp(*flags, names[i], length) != 0) continue;
      if (!(*flags)[length] && flags[1]) flags++, length = 0;
      else if ((*flags)[length] == '=') length++;
      else if (length > strlen("-I")) continue;
      char path[PATH_MAX];
      if ((*flags)[length] != '/' && realpath(*flags + length, path))
        *flags = arena_format(arena, "%.*s%s", (int)length, *flags, path);
      break;
    }
}

static const char *active_environment(void) {
  static const char *const names[] = {"VIRTUAL_ENV", "CONDA_PREFIX"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const char *prefix = getenv(names[i]);
    if (prefix && *prefix) return prefix;
  }
  command_misused(&jupyter_command,
                  "--sys-prefix needs a virtual or conda environment. Activate one, or give --prefix");
}

static void check_place(Registration *registration) {
  static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  const char *name = registration->name;
  if (name[strspn(name, allowed)] || *name == '.')
    command_misused(&jupyter_command, "a kernel's name has only letters, digits, '_', '-' and inner dots, unlike '%s'",
                    name);
  if (registration->prefix && registration->uses_environment)
    command_misused(&jupyter_command, "give either --prefix or --sys-prefix");
  if (registration->uses_environment) registration->prefix = active_environment();
}

// Jupyter ignores the case of a name.
static const char *find_folder(Registration *registration) {
  char *name = arena_format(&registration->arena, "%s", registration->name);
  for (char *letter = name; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
  return arena_format(&registration->arena, "%s/%s", kernelspec_home(&registration->arena, registration->prefix), name);
}

static void install(void *argument) {
  Registration *registration = argument;
  Arena *arena = &registration->arena;
  anchor_paths(arena, registration->flags);
  if ((registration->status = check_flags(registration->flags))) return;
  const char *folder = find_folder(registration), *title = registration->title, *name = registration->name;
  if (!title) title = strcmp(name, "heddle") ? arena_format(arena, "CUDA (Heddle, %s)", name) : "CUDA (Heddle)";
  kernelspec_write(arena, folder, title, registration->flags);
  printf("Installed the kernel in %s\nRun `jupyter lab` and choose \"%s\". To get Jupyter: `pip install jupyterlab`\n",
         folder, title);
  if (registration->prefix && !registration->uses_environment)
    printf("A Jupyter that is installed elsewhere may need %s/share/jupyter in JUPYTER_PATH\n", registration->prefix);
}

static void uninstall(void *argument) {
  Registration *registration = argument;
  const char *folder = find_folder(registration);
  kernelspec_remove(&registration->arena, folder);
  printf("Removed the kernel in %s\n", folder);
}

static int run(int argc, char **argv) {
  if (argc > 2 && !strcmp(argv[1], "kernel") && *argv[2] && *argv[2] != '-') return become_kernel(argv[2], argv + 3);
  Registration registration = {.name = "heddle"};
  const Option options[] = {{"prefix", .value = &registration.prefix},
                            {"sys-prefix", .flag = &registration.uses_environment},
                            {"user", .flag = &(bool){false}}, // The default, which other kernels make people ask for.
                            {"name", .value = &registration.name},
                            {"display-name", .value = &registration.title},
                            {0}};
  char **words = command_parse_own(&jupyter_command, options, argc, argv, &(Settings){0});
  const char *action = *words ? *words : "";
  bool installs = !strcmp(action, "install");
  if (!strcmp(action, "kernel")) command_misused(&jupyter_command, "name the connection file, before any flags");
  if (!installs && strcmp(action, "uninstall") != 0)
    command_misused(&jupyter_command, "say `heddle jupyter install`, or `uninstall`");
  if (!installs && words[1]) command_misused(&jupyter_command, "unexpected argument '%s'", words[1]);
  check_place(&registration);
  registration.flags = words + 1;
  Error error;
  if (!attempt(&error, installs ? install : uninstall, &registration)) {
    log_message("%s", error.message);
    registration.status = EXIT_FAILURE;
  }
  arena_release(&registration.arena);
  return registration.status;
}

const Command jupyter_command = {
    "jupyter", "Run CUDA in Jupyter's notebooks",
    "Usage: heddle jupyter install [OPTIONS] [FLAGS]\n"
    "       heddle jupyter uninstall [OPTIONS]\n"
    "       heddle jupyter kernel CONNECTION_FILE [FLAGS]\n\n"
    "`install` tells Jupyter of a kernel whose cells take all that `heddle repl` does. Jupyter itself runs `kernel`.\n"
    "FLAGS are those of `heddle repl`, such as -I, --engine, --device and --check, and hold for every notebook.\n\n"
    "  --prefix DIR          install in DIR/share/jupyter (default: for this user, in JUPYTER_DATA_DIR,\n"
    "                        XDG_DATA_HOME/jupyter or ~/.local/share/jupyter)\n"
    "  --user                install for this user, as is the default\n"
    "  --sys-prefix          install in the active virtual or conda environment\n"
    "  --name NAME           to keep several kernels (default: heddle)\n"
    "  --display-name TEXT   what Jupyter's menus call it\n\n"
    "Example:\n  heddle jupyter install\n  jupyter lab examples/first_kernel.ipynb\n"
    "  heddle jupyter kernel connection.json --check\n  heddle jupyter uninstall\n",
    run};
