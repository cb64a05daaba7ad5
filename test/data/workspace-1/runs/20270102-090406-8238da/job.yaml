name: hello
groups:
  - executable: echo
    arguments: [hello]
