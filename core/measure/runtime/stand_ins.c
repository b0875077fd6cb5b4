/* A region may call functions of other files. Its library is loaded with lazy binding, and those
   calls are then bound here to a function that does nothing. */
#define _GNU_SOURCE
#include "runtime.h"

#include <dlfcn.h>
#include <link.h>

/* This comes back in the registers for both an integer and a floating-point result. */
struct results {
  long integer;
  double real;
};

/* A sum of zeros would leave nothing to compare. These bits are about 0.5 as a double, and their
   lower half is 0.5 as a float. */
static struct results stand_in(void) { return (struct results){0, 0x1.000003fp-1}; }

static ElfW(Addr) entry(const struct link_map *library, ElfW(Sxword) tag) {
  for (const ElfW(Dyn) *next = library->l_ld; next->d_tag != DT_NULL; next++)
    if (next->d_tag == tag)
      return next->d_un.d_ptr;
  return 0;
}

/* Some loaders leave the addresses in the table relative to the library. */
static const void *table(const struct link_map *library, ElfW(Sxword) tag) {
  const ElfW(Addr) address = entry(library, tag);
  return (const void *)(address < library->l_addr ? address + library->l_addr : address);
}

void add_stand_ins(void *library, FILE *names) {
  struct link_map *map = NULL;
  dlinfo(library, RTLD_DI_LINKMAP, &map);
  const ElfW(Rela) *calls = table(map, DT_JMPREL);
  const ElfW(Sym) *symbols = table(map, DT_SYMTAB);
  const char *strings = table(map, DT_STRTAB);
  for (size_t at = 0; at < entry(map, DT_PLTRELSZ) / sizeof *calls; at++) {
    const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(calls[at].r_info)];
    const char *name = strings + symbol->st_name;
    if (symbol->st_shndx != SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) != STB_GLOBAL ||
        dlsym(library, name) || dlsym(RTLD_DEFAULT, name))
      continue;
    *(struct results(**)(void))(map->l_addr + calls[at].r_offset) = stand_in;
    fprintf(names, " %s", name);
  }
}
