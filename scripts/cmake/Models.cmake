# Sets `models` to the files to embed, or to nothing.

set(HALOTONE_PERSON_MODEL "" CACHE FILEPATH
    "A copy of MediaPipe's selfie_segmentation_landscape.tflite, with the other two models beside it, or OFF for none")
set(models "")
if(HALOTONE_PERSON_MODEL MATCHES "(^|/)OFF$")
  return()
endif()

set(model_folder ${PROJECT_SOURCE_DIR}/build/model)
if(HALOTONE_PERSON_MODEL)
  cmake_path(GET HALOTONE_PERSON_MODEL PARENT_PATH model_folder)
endif()
if(SKBUILD AND NOT HALOTONE_PERSON_MODEL) # pip hides the notice below, and the looks would differ without a word.
  execute_process(COMMAND ${CMAKE_COMMAND} -E env PYTHON=${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/fetch-model
                  COMMAND_ERROR_IS_FATAL ANY)
endif()
set(names selfie_segmentation_landscape selfie_segmentation face_detection_full_range_sparse)
set(hashes a77d03f4659b9f6b6c1f5106947bf40e99d7655094b6527f214ea7d451106edd
           9ee168ec7c8f2a16c56fe8e1cfbc514974cbbb7e434051b455635f1bd1462f5c
           2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1)
foreach(name wanted IN ZIP_LISTS names hashes)
  set(model ${model_folder}/${name}.tflite)
  if(NOT EXISTS "${model}" AND HALOTONE_PERSON_MODEL)
    message(FATAL_ERROR "HALOTONE_PERSON_MODEL is in ${model_folder}, and there is no such file as ${name}.tflite there.")
  elseif(NOT EXISTS "${model}")
    message(NOTICE "There are no models of people, so --background, --only, --follow and the looks' light will not work. Run "
                   "scripts/fetch-model and then this again, or name a copy with -DHALOTONE_PERSON_MODEL=FILE.")
    set(models "")
    return()
  endif()
  file(SHA256 "${model}" hash)
  if(NOT hash STREQUAL wanted)
    message(FATAL_ERROR "${model} is not that model of MediaPipe 0.10.21: its SHA-256 is ${hash}. "
                        "scripts/fetch-model gets the right one, once no other file is in its place.")
  endif()
  list(APPEND models ${model})
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${models})
