"""Run the engine as time passes: on a cluster, or on a recording that is played back."""
