#!/usr/bin/env bash
# Stores what users can store with one release, for the `released` fixture of the tests.
#
#   tests/released/make.sh THAT_RELEASE/build/bloomlab tests/released/0.1.0.tar.xz
#
# The release must be built with its peers. An archive is made once and never changes.
set -euo pipefail
bloomlab=$(realpath "$1")
archive=$(realpath "$2")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
mkdir filters runs

# A key of every length up to 100, and longer ones at the edges of the hashes' loops.
filler=$(seq -s - 400)
for length in {1..100} 128 129 144 192 240 241 1056; do
  key=$length$filler && echo "${key:0:length}"
done >text.txt
echo 'café' >>text.txt
{ seq 0 99 && echo 18446744073709551615; } >u64.txt
seq -f '%048.0f' 6000 >sample.txt
{ echo id,key && seq 3000 | sed 's/.*/&,user&@example.com/'; } >table.csv

for layout in classic partitioned block512 block64 split256 split512 sector512; do
  for strategy in \
    {xxh3,xxh64,murmur3,wyhash,foldmul,aes,fnv1a,crc32,multiply-shift,tabulation}.{remix,seeded,double,enhanced} \
    {division,division-small,carter-wegman}.seeded; do
    for type in text u64; do
      "$bloomlab" filter build "$type.txt" --key-type "$type" --m 4096 --k 8 --layout "$layout" \
        --hash "${strategy%.*}" --scheme "${strategy#*.}" --out "filters/$layout.$strategy.$type"
    done
  done
done
"$bloomlab" filter build text.txt --fpr 0.1% --out filters/default.text
"$bloomlab" filter build text.txt --fpr 0.1% --hash aes --seed 7 --hash-bits 40 --out filters/seeded.text

small=(--n 300 --fpr 2% --trials 2 --queries 2000)
"$bloomlab" sweep "${small[@]}" --layout classic,split512 --hash all --scheme all \
  --keys random,sample.txt --out runs/sweep
"$bloomlab" sweep "${small[@]}" --layout all --hash xxh3,aes --keys table.csv --column key \
  --seed 5 --out runs/table
"$bloomlab" sweep --n 2000 --bits-per-key 8 --k 2,5 --keys words --out runs/defaults
for shard in 1 2; do
  "$bloomlab" sweep "${small[@]}" --hash wyhash,foldmul --keys urls --shard "$shard/2" \
    --out "runs/shard-$shard"
done
quick=(--m 24KiB --repetitions 3 --min-time 1ms)
"$bloomlab" bench "${quick[@]}" --layout classic,split512 --hash xxh3,aes --bits-per-key 12 \
  --out runs/bench
"$bloomlab" bench peers "${quick[@]}" --case 1pct --keys random --op lookup --out runs/race
"$bloomlab" compare --keys sample.txt --fpr 2% --layout classic,split512 --hash xxh3,aes,crc32 \
  --scheme remix --out runs/compare

tar --create --xz --sort=name --owner=0 --group=0 --file "$archive" *
