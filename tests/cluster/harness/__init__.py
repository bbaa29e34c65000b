"""A real etcd and Kubernetes control plane on loopback, for tests, benchmarks and the demo."""
