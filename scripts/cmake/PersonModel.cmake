# Sets person_model to the file to embed, or to nothing.

set(HALOTONE_PERSON_MODEL "" CACHE FILEPATH "A copy of MediaPipe's selfie_segmentation_landscape.tflite, or OFF for none")
set(person_model ${PROJECT_SOURCE_DIR}/build/model/selfie_segmentation_landscape.tflite)
if(HALOTONE_PERSON_MODEL MATCHES "(^|/)OFF$")
  set(person_model "")
  return()
elseif(HALOTONE_PERSON_MODEL)
  set(person_model ${HALOTONE_PERSON_MODEL})
  if(NOT EXISTS "${person_model}")
    message(FATAL_ERROR "HALOTONE_PERSON_MODEL is ${person_model}, and there is no such file.")
  endif()
elseif(NOT EXISTS "${person_model}")
  message(NOTICE "There is no person model, so --background and --only will not work. Run scripts/fetch-model and then "
                 "this again, or name a copy with -DHALOTONE_PERSON_MODEL=FILE.")
  set(person_model "")
  return()
endif()

file(SHA256 "${person_model}" hash)
if(NOT hash STREQUAL a77d03f4659b9f6b6c1f5106947bf40e99d7655094b6527f214ea7d451106edd)
  message(FATAL_ERROR "${person_model} is not the person model of MediaPipe 0.10.21: its SHA-256 is ${hash}. "
                      "scripts/fetch-model gets the right one, once no other file is in its place.")
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${person_model}")
