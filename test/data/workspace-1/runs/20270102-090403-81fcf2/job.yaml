name: count
groups:
  - executable: sh
    arguments:
      - -c
      - 'if [ $SLIPWAY_RESUME = 1 ]; then cat "$SLIPWAY_CHECKPOINTS/step"; else echo 7 >"$SLIPWAY_CHECKPOINTS/step"; exit 3; fi'
