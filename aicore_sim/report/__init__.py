"""What a run tells its user: findings, advice and the result that holds them."""
