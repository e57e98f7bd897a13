# Adds up a profile: a header, then "block,nanoseconds" for each block.
BEGIN { FS = "," }
NR > 1 { nanoseconds += $2 }
END { if (NR > 1) printf "total: %.1f ms\n", nanoseconds / 1e6 }
