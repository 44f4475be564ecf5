# Made-up tasks that need no data: a way to try out a cluster, its launchers and its file system.
drill:
  tasks: 200
  seconds: 0.05
  feeds: 8
  scenes: 2000
