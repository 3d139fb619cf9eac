"""What an operator needs: health, metrics, backups and people's data."""
