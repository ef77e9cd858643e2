#!/bin/sh
# Redraws pieces.ya8 from the site's piece art, for the simulated camera. It needs an ffmpeg with librsvg.
# The file is twelve pictures of 48 by 48 pixels, each pixel a premultiplied grey byte and an opacity byte.
set -eu
cd "$(dirname "$0")"
for colour in white black; do
    for role in pawn knight bishop rook queen king; do
        ffmpeg -nostdin -v error -width 48 -height 48 -i "../../style/pieces/$colour-$role.svg" -pix_fmt ya8 -f rawvideo -
    done
done >pieces.ya8
