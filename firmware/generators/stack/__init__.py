"""Works out from generated assembly how much stack each of its functions takes."""
