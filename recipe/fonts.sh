#!/usr/bin/env bash
# Collects the open fonts that the generator draws with into DIR/{hand,print,stencil,foreign}.
# Needs npm, and apt-get with up-to-date lists. Installs nothing.
set -euo pipefail
mkdir -p "${1:?usage: fonts.sh DIR}"/{hand,print,stencil,foreign}
out=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

from_npm() {
  local kind=$1 name script=${SCRIPT:-latin}
  shift
  for name in "$@"; do
    compgen -G "$out/$kind/$name-$script-*" >/dev/null && continue
    tar xzf "$(npm pack --silent "@fontsource/$name")"
    find package/files -regextype egrep -regex ".*/$name-$script(-ext)?-(400|700)-normal.woff" \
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
from_npm print roboto oswald barlow-condensed noto-sans share-tech-mono vt323 courier-prime \
  anton league-gothic fjalla-one pathway-gothic-one archivo-narrow old-standard-tt eb-garamond \
  libre-bodoni libre-caslon-text im-fell-english special-elite roboto-slab open-sans
SCRIPT=arabic from_npm foreign noto-sans-arabic noto-naskh-arabic aref-ruqaa
SCRIPT=devanagari from_npm foreign noto-sans-devanagari kalam
SCRIPT=bengali from_npm foreign noto-sans-bengali galada
SCRIPT=thai from_npm foreign noto-sans-thai mali
from_npm stencil allerta-stencil stardos-stencil saira-stencil-one
from_npm hand kalam caveat patrick-hand homemade-apple reenie-beanie nothing-you-could-do \
  la-belle-aurore cedarville-cursive dawning-of-a-new-day zeyada bad-script marck-script \
  mr-dafoe herr-von-muellerhoff covered-by-your-grace shadows-into-light over-the-rainbow \
  nanum-pen-script dancing-script sacramento allura alex-brush meddon league-script \
  mrs-saint-delafield indie-flower gloria-hallelujah architects-daughter handlee neucha \
  just-me-again-down-here sue-ellen-francisco waiting-for-the-sunrise give-you-glory \
  loved-by-the-king the-girl-next-door swanky-and-moo-moo gochi-hand schoolbell coming-soon \
  annie-use-your-telescope mynerve edu-sa-beginner edu-vic-wa-nt-beginner playwrite-in \
  playwrite-fr-moderne playwrite-us-trad oooh-baby ms-madi square-peg \
  vujahday-script sassy-frass grape-nuts liu-jian-mao-cao long-cang beth-ellen yellowtail \
  ruthie licorice bilbo damion sedgwick-ave mansalva
