"""The Matmul library: its tilings, the tilers that make them, and the calls that follow them."""
