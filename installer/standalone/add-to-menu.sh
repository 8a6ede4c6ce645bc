#!/bin/sh
# Puts TractionDiag into this user's application menu. Run it again after moving the folder.
set -eu
folder=$(cd "$(dirname "$0")" && pwd)
menu=${XDG_DATA_HOME:-$HOME/.local/share}/applications
# A desktop entry unescapes a command twice, and gives % a meaning.
command=$(printf '%s' "$folder/tractiondiag" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
mkdir -p "$menu"
{
    grep -v -e '^Exec=' -e '^Icon=' "$folder/tractiondiag.desktop"
    printf 'Exec="%s" %%f\nIcon=%s\n' "$command" "$folder/tractiondiag.svg"
} >"$menu/tractiondiag.desktop"
echo "$menu/tractiondiag.desktop"
