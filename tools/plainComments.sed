# Makes Doxygen's comments of those that start a line, or follow a declaration.
s|^( *)/[*] |\1/** |
s|([,;] +)/[*] |\1/**< |
