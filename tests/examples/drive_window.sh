#!/bin/sh
# Drives the viewer's window: every key, the mouse, resizes, hiding and a clean exit. Then opens, resizes and closes
# the lesson's. Validation is on for both.
# Usage: xvfb-run -a -s "-screen 0 1280x1024x24 -noreset" drive_window.sh VIEWER LESSON
set -eu

# A French keyboard has M at key code 47, where a US one has the semicolon.
setxkbmap fr

scratch=$(mktemp -d)
"$1" --validate --count 2 --size 320x240 --screenshot "$scratch/last.png" >"$scratch/output" &
program=$!
trap 'kill $program 2>/dev/null || true; cat "$scratch/output"; rm -r "$scratch"' EXIT

# Waits for the title to match a pattern. Only a drawn frame changes it; ctest's timeout ends a wait in vain.
await() {
  echo "awaiting $1"
  until window=$(xdotool search --onlyvisible --name "$1"); do
    kill -0 $program
    sleep 0.05
  done
}

press() {
  xdotool windowfocus --sync "$window" key "$1"
  await "$2"
}

await 'lazy . [0-9]+ fps . clip "walk"$'
press 47 packed
press d 'props dropped$'
press m eager
press d '"walk"$'
press m lazy
press c '"wave"$'
press c '"nod"$'
press c '"none"$'
press u 'orange$'
xdotool key l p
press u '"none"$'
xdotool key p
press s 'no shadows$'
xdotool mousemove --window "$window" 100 100 mousedown 1 mousemove_relative 60 20 mouseup 1 click 4
xdotool windowsize --sync "$window" 1 1
press s '"none"$'
xdotool windowunmap --sync "$window" windowmap --sync "$window" windowsize --sync "$window" 250 130
press space 'paused$'
press space '"none"$'
xdotool key Escape
wait $program

grep -q 'Matrices: ' "$scratch/output"
# Bytes 16 to 23 of a PNG are its width and height.
test "$(od -An -j16 -N8 -tu1 "$scratch/last.png" | xargs)" = '0 0 0 250 0 0 0 130'

"$2" --validate &
program=$!
await '^sloth$'
xdotool windowsize --sync "$window" 320 200 sleep 0.5 windowfocus --sync "$window" key Escape
wait $program
