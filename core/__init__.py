import gc

# Our processes are short, and at its usual pace the collector takes a tenth of each start.
gc.set_threshold(50_000)
