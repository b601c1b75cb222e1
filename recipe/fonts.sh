#!/usr/bin/env bash
# Collects the open fonts that the generator draws with into DIR/{hand,print,stencil}.
# Needs npm, and apt-get with up-to-date lists. Installs nothing.
set -euo pipefail
mkdir -p "${1:?usage: fonts.sh DIR}"/{hand,print,stencil}
out=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

from_npm() {
  local kind=$1 name
  shift
  for name in "$@"; do
    compgen -G "$out/$kind/$name-latin-*" >/dev/null && continue
    tar xzf "$(npm pack --silent "@fontsource/$name")"
    find package/files -regextype egrep -regex ".*/$name-latin(-ext)?-(400|700)-normal.woff" \
      -exec cp {} "$out/$kind/" \;
    rm -r package
  done
}

from_debian() {
  local kind=$1
  shift
  apt-get download -qq "$@" 2>/dev/null
  for package in ./*.deb; do dpkg-deb -x "$package" unpacked; done
  find unpacked -type f \( -name '*.ttf' -o -name '*.otf' \) ! -name 'D050*' ! -name '*Symbol*' \
    -exec cp {} "$out/$kind/" \;
  rm -r unpacked ./*.deb
}

from_debian print fonts-dejavu-core fonts-liberation fonts-urw-base35 fonts-ocr-a fonts-ocr-b
from_debian hand fonts-bwht fonts-dkg-handwriting fonts-breip fonts-rufscript fonts-kristi
from_npm print roboto oswald barlow-condensed noto-sans share-tech-mono vt323 courier-prime
from_npm stencil allerta-stencil stardos-stencil saira-stencil-one
from_npm hand kalam caveat patrick-hand homemade-apple reenie-beanie nothing-you-could-do \
  la-belle-aurore cedarville-cursive dawning-of-a-new-day zeyada bad-script marck-script \
  mr-dafoe herr-von-muellerhoff covered-by-your-grace shadows-into-light over-the-rainbow \
  nanum-pen-script
