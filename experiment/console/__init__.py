"""The experimenter's console: its `pages/`, and the uploads and jobs behind them."""
